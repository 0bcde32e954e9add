//! The numbers of one design.
//!
//! A design is a [`RobotDesign`], a [`MassDesign`] for each body, a [`JointDesign`] for each joint, a [`ShapeDesign`]
//! for each foot shape and a [`ProxyDesign`] for each proxy. Body frames are turned so that every hinge is along z.

use crate::record::records;

records! {
    /// What belongs to the robot as a whole.
    struct RobotDesign {
        /// Where velocity is measured.
        imu_position_b_m: [f32; 3],
        /// Target angle per unit of action.
        action_scale_rad: f32,
        /// Sliding friction on the ground.
        ground_friction: f32,
        /// The size that sets commands and air time.
        task_size_m: f32,
        /// Height of the trunk in the stance.
        standing_height_m: f32,
        /// Total mass.
        mass_kg: f32,
        /// The original's forward and sideways speed, as far as its motors allow.
        top_speed_mps: [f32; 2],
        /// The original's mass.
        task_mass_kg: f32,
        /// The gait clock's period over the task's.
        clock_scale: f32,
    }

    /// A body's mass properties, in its own frame.
    struct MassDesign {
        /// Centre of mass.
        com_l_m: [f32; 3],
        /// Mass.
        mass_kg: f32,
        /// Inertia about the centre of mass: xx, yy, zz.
        moments_kgm2: [f32; 3],
        /// Its other entries: yz, zx, xy.
        products_kgm2: [f32; 3],
    }

    /// A hinge, its motor, and where it sits on its parent.
    struct JointDesign {
        /// The body's axes at angle zero, as a quaternion with w last.
        parent_from_body: [f32; 4],
        /// The body's origin in its parent's frame.
        position_m: [f32; 3],
        /// The joint's diagonal entry of the inverse mass matrix, with all angles zero.
        inverse_inertia: f32,
        /// Lower and upper limit.
        range_rad: [f32; 2],
        /// Viscous damping.
        damping_nms: f32,
        /// Reflected rotor inertia.
        armature_kgm2: f32,
        /// A spring.
        stiffness_nm: f32,
        /// The angle at which it is slack.
        spring_rest_rad: f32,
        /// Dry friction.
        friction_nm: f32,
        /// Proportional gain.
        kp_nm: f32,
        /// Derivative gain.
        kd_nms: f32,
        /// Largest motor torque.
        torque_limit_nm: f32,
        /// What the supply's voltage allows at rest; the largest `f32` if the motor's data do not tell.
        stall_torque_nm: f32,
        /// How much less it allows for each rad/s.
        back_emf_nms: f32,
        /// `1 / Km²`.
        heat_w_per_nm2: f32,
        /// The angle in the stance.
        nominal_rad: f32,
        /// Fastest that the target may move.
        speed_limit_radps: f32,
        /// 1 if the joint is asked to stay at its nominal angle, else 0.
        held: f32,
    }

    /// One solid of a foot.
    struct ShapeDesign {
        /// Its axes, as a quaternion with w last.
        body_from_shape: [f32; 4],
        /// Its centre.
        position_l_m: [f32; 3],
        /// How readily its body's centre of mass accelerates, with all angles zero.
        inverse_mass: f32,
        /// A box's half sizes; for the others, the radius in x and the half length in z.
        size_m: [f32; 3],
        /// One over the number of shapes in its foot.
        share: f32,
    }

    /// A sphere that counts against the robot when it overlaps another or the ground.
    struct ProxyDesign {
        /// Its centre.
        centre_l_m: [f32; 3],
        /// Its radius.
        radius_m: f32,
        /// 1 if it may touch the ground, else 0.
        on_foot: u32,
        /// A bit for each of the proxies 0 to 31 that comes earlier and is clear of this one in the stance.
        rivals_low: u32,
        /// The same for proxies 32 to 63.
        rivals_high: u32,
    }
}
